-- functions.sql: e6c7f0f31156c585
DROP FUNCTION IF EXISTS lease_jobs(text, int);--> statement-breakpoint
DROP INDEX "jobs_due";--> statement-breakpoint
ALTER TABLE "jobs" RENAME COLUMN "created_at" TO "waiting_since";--> statement-breakpoint
ALTER TABLE "jobs" ALTER COLUMN "run_at" DROP NOT NULL;--> statement-breakpoint
ALTER TABLE "jobs" ADD COLUMN "agent" text;--> statement-breakpoint
ALTER TABLE "jobs" ADD COLUMN "priority" smallint;--> statement-breakpoint
ALTER TABLE "jobs" ADD COLUMN "persistent_failures" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "jobs" ADD COLUMN "last_error" text;--> statement-breakpoint
-- A drawing's subject is TOPIC/REF, and a hold's is AGENT or AGENT TASK.
UPDATE "jobs" SET
  "agent" = coalesce(
    CASE CASE WHEN kind = 'draw' THEN split_part(subject, '/', 1) ELSE kind END
      WHEN 'webhook' THEN payload->>'agent'
      WHEN 'recheck' THEN subject
      WHEN 'hold' THEN split_part(subject, ' ', 1)
      WHEN 'burst' THEN split_part(subject, '/', 2)
      WHEN 'run' THEN (SELECT agent FROM calls WHERE ref = subject)
      WHEN 'advance' THEN (SELECT agent FROM tasks WHERE ref = subject)
      WHEN 'trigger' THEN (SELECT agent FROM triggers WHERE name = subject)
      ELSE coalesce(
        (SELECT agent FROM calls WHERE ref = split_part(subject, '/', 2)),
        (SELECT agent FROM tasks WHERE ref = split_part(subject, '/', 2)),
        (SELECT agent FROM messages WHERE ref = split_part(subject, '/', 2)))
    END,
    '(signoff)'),
  "priority" = CASE
    WHEN kind = 'audience' THEN 0
    WHEN subject LIKE 'burst/%' THEN 1
    WHEN subject LIKE 'call/%' AND EXISTS (SELECT FROM calls WHERE ref = split_part(subject, '/', 2) AND state = 'pending') THEN 2
    ELSE 3
  END;--> statement-breakpoint
ALTER TABLE "jobs" ALTER COLUMN "agent" SET NOT NULL;--> statement-breakpoint
ALTER TABLE "jobs" ALTER COLUMN "priority" SET NOT NULL;--> statement-breakpoint
CREATE INDEX "jobs_queued" ON "jobs" USING btree ("priority","kind","agent","run_at") WHERE "jobs"."run_at" is not null;
