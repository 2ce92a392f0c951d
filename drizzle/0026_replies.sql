CREATE TABLE "drafts" (
	"ref" text PRIMARY KEY NOT NULL,
	"person" text NOT NULL,
	"text" text NOT NULL,
	"expires_at" bigint NOT NULL
);
--> statement-breakpoint
ALTER TABLE "messages" ADD COLUMN "sender" text;--> statement-breakpoint
ALTER TABLE "messages" ADD COLUMN "number" integer;