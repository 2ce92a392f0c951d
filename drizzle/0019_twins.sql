-- functions.sql: a6428a920cccd91d
DROP INDEX "calls_unknown";--> statement-breakpoint
ALTER TABLE "calls" ADD COLUMN "unsettled" text;--> statement-breakpoint
UPDATE "calls" SET "unsettled" = "terms"->>'fingerprint'
WHERE "open" AND "terms"->'snapshot'->>'action_class' <> 'read'
	AND ("state" IN ('running', 'unknown') OR ("state" = 'completed' AND "progress"->'result'->'check'->>'passed' = 'false'));--> statement-breakpoint
CREATE INDEX "calls_unsettled" ON "calls" USING btree ("unsettled") WHERE "calls"."unsettled" is not null;--> statement-breakpoint
CREATE INDEX "calls_waiting" ON "calls" USING btree (("terms"->>'fingerprint')) WHERE "calls"."state" = 'pending';--> statement-breakpoint
ALTER TABLE "mcp_requests" ADD COLUMN "attended_at" bigint;--> statement-breakpoint
ALTER TABLE "mcp_requests" DROP CONSTRAINT "mcp_requests_pkey";--> statement-breakpoint
ALTER TABLE "mcp_requests" ADD CONSTRAINT "mcp_requests_fingerprint_call_pk" PRIMARY KEY("fingerprint","call");--> statement-breakpoint
-- Earlier spendings do not say whose they are, and go on counting until they lapse.
ALTER TABLE "spendings" ADD COLUMN "call" text DEFAULT gen_random_uuid()::text NOT NULL;--> statement-breakpoint
ALTER TABLE "spendings" ALTER COLUMN "call" DROP DEFAULT;--> statement-breakpoint
ALTER TABLE "spendings" ADD CONSTRAINT "spendings_call_key_pk" PRIMARY KEY("call","key");
