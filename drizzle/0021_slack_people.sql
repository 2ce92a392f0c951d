CREATE TABLE "slack_channel_ids" (
	"old_id" text PRIMARY KEY NOT NULL,
	"new_id" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "slack_leases" (
	"name" text PRIMARY KEY NOT NULL,
	"until" bigint NOT NULL,
	"progress" json
);
--> statement-breakpoint
CREATE TABLE "slack_users" (
	"id" text PRIMARY KEY NOT NULL,
	"membership" text,
	"previous" text,
	"asked_at" bigint NOT NULL,
	"wanted_at" bigint
);
--> statement-breakpoint
CREATE INDEX "slack_users_wanted" ON "slack_users" USING btree ("wanted_at") WHERE "slack_users"."wanted_at" is not null;