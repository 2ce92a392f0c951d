-- functions.sql: 96ffba8bde0ebe45
CREATE TABLE "cutoffs" (
	"agent" text NOT NULL,
	"epoch" bigint NOT NULL,
	"kind" text NOT NULL,
	"task" text,
	"credential" text,
	"by" text NOT NULL,
	"because" text NOT NULL,
	"at" bigint NOT NULL,
	CONSTRAINT "cutoffs_kind" CHECK ("cutoffs"."kind" in ('cancel', 'close', 'supersede'))
);
--> statement-breakpoint
DROP INDEX "calls_open";--> statement-breakpoint
DROP INDEX "calls_of_task";--> statement-breakpoint
ALTER TABLE "calls" ADD COLUMN "created_epoch" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "calls" ADD COLUMN "credential" text;--> statement-breakpoint
ALTER TABLE "calls" ADD COLUMN "likeness" text;--> statement-breakpoint
ALTER TABLE "tasks" ADD COLUMN "created_epoch" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
CREATE INDEX "cutoffs_of_agent" ON "cutoffs" USING btree ("agent");--> statement-breakpoint
CREATE INDEX "calls_cancelled" ON "calls" USING btree ("agent","changed_at") WHERE "calls"."state" = 'cancelled';--> statement-breakpoint
CREATE INDEX "calls_unknown" ON "calls" USING btree (("terms"->>'fingerprint')) WHERE "calls"."state" = 'unknown';--> statement-breakpoint
CREATE INDEX "denials_of_call" ON "denials" USING btree ("fingerprint");--> statement-breakpoint
CREATE INDEX "calls_open" ON "calls" USING btree ("agent","state","created_at") WHERE "calls"."open";--> statement-breakpoint
CREATE INDEX "calls_of_task" ON "calls" USING btree ("task","open","state","created_at") WHERE "calls"."task" is not null;--> statement-breakpoint
-- Unclaimed calls that differ only in these keys are alike. Each call gets its usual likeness at its next change.
UPDATE "calls" SET "credential" = "terms"->'tool'->>'credential', "likeness" = CASE WHEN "state" IN ('pending', 'allowed')
	THEN encode(sha256(convert_to(concat("agent", ' ', "state",
		("terms"::jsonb - '{digest,fingerprint,expiresAt,reason,spent,replaces}'::text[]) #- '{snapshot,resource}' #- '{snapshot,expires_at}',
		"progress"::jsonb - '{remindAt,escalateAt,lease,notes}'::text[]), 'UTF8')), 'base64')
	ELSE "ref" END
WHERE "open";--> statement-breakpoint
ALTER TABLE "calls" ADD CONSTRAINT "calls_likeness" CHECK (not "calls"."open" or "calls"."likeness" is not null);
