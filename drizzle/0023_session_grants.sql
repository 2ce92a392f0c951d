ALTER TABLE "grants" ALTER COLUMN "tool_digest" DROP NOT NULL;--> statement-breakpoint
ALTER TABLE "grants" ALTER COLUMN "match" DROP NOT NULL;--> statement-breakpoint
ALTER TABLE "grants" ALTER COLUMN "uses" DROP NOT NULL;--> statement-breakpoint
ALTER TABLE "grants" ADD COLUMN "task" text;--> statement-breakpoint
ALTER TABLE "grants" ADD COLUMN "permission" json;
-- functions.sql: c3af6ef6e0b097ba
