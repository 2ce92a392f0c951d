-- functions.sql: 66fadb016ea19c02
CREATE TABLE "activations" (
	"version" integer PRIMARY KEY NOT NULL,
	"at" bigint NOT NULL,
	"by" text NOT NULL,
	"file" text NOT NULL,
	"repeats" integer,
	"changed" json NOT NULL,
	"notice" integer
);
--> statement-breakpoint
CREATE TABLE "lineage" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"cluster" text,
	"timeline" text,
	"tables" text,
	"server_start" text,
	CONSTRAINT "lineage_one_row" CHECK ("lineage"."id")
);
--> statement-breakpoint
CREATE TABLE "replicas" (
	"id" text PRIMARY KEY NOT NULL,
	"seen_at" bigint NOT NULL,
	"server_start" text NOT NULL
);
--> statement-breakpoint
ALTER TABLE "setup" ALTER COLUMN "revision" SET DATA TYPE bigint;--> statement-breakpoint
ALTER TABLE "setup" ADD COLUMN "groups_asked_at" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "setup" ADD COLUMN "groups_confirmed_at" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
INSERT INTO "lineage" DEFAULT VALUES;
