CREATE TABLE "logins" (
	"ref" text PRIMARY KEY NOT NULL,
	"code" text NOT NULL,
	"agent" text NOT NULL,
	"client" json NOT NULL,
	"state" text NOT NULL,
	"account" text,
	"created_at" bigint NOT NULL,
	"expires_at" bigint NOT NULL,
	CONSTRAINT "logins_code_unique" UNIQUE("code")
);
--> statement-breakpoint
CREATE TABLE "personal_keys" (
	"ref" text PRIMARY KEY NOT NULL,
	"digest" text NOT NULL,
	"agent" text NOT NULL,
	"account" text NOT NULL,
	"client" json NOT NULL,
	"created_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE INDEX "personal_keys_of_agent" ON "personal_keys" USING btree ("agent");