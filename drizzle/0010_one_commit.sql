CREATE TABLE "conversations" (
	"platform" text NOT NULL,
	"conversation" text NOT NULL,
	"channel" text NOT NULL,
	CONSTRAINT "conversations_platform_conversation_pk" PRIMARY KEY("platform","conversation")
);
--> statement-breakpoint
CREATE TABLE "summaries" (
	"agent" text PRIMARY KEY NOT NULL,
	"places" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "teams_activities" (
	"digest" text PRIMARY KEY NOT NULL,
	"until" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "teams_directory" (
	"key" text PRIMARY KEY NOT NULL,
	"value" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "credentials" (
	"name" text PRIMARY KEY NOT NULL,
	"expiry" json,
	"revocation" json,
	"tokens" text,
	"exchange_until" bigint
);
--> statement-breakpoint
CREATE TABLE "totals" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"metrics" json NOT NULL,
	CONSTRAINT "totals_one_row" CHECK ("totals"."id")
);
--> statement-breakpoint
CREATE TABLE "mcp_cancellations" (
	"request" text PRIMARY KEY NOT NULL,
	"until" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "mcp_requests" (
	"fingerprint" text PRIMARY KEY NOT NULL,
	"call" text NOT NULL,
	"until" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "mcp_results" (
	"call" text PRIMARY KEY NOT NULL,
	"result" text NOT NULL,
	"until" bigint NOT NULL
);
--> statement-breakpoint
ALTER TABLE "setup" ADD COLUMN "erased_through" bigint;--> statement-breakpoint
CREATE INDEX "teams_activities_until" ON "teams_activities" USING btree ("until");--> statement-breakpoint
ALTER TABLE "calls" ADD CONSTRAINT "calls_state" CHECK ("calls"."state" in ('pending', 'allowed', 'denied', 'expired', 'cancelled', 'superseded', 'handed_off', 'running', 'completed', 'verified', 'failed', 'unknown'));--> statement-breakpoint
ALTER TABLE "holds" ADD CONSTRAINT "holds_kind" CHECK ("holds"."kind" in ('pause', 'disconnect', 'silence', 'login', 'revoke', 'disable'));--> statement-breakpoint
ALTER TABLE "holds" ADD CONSTRAINT "holds_scope" CHECK ("holds"."scope" in ('all', 'agent', 'task', 'environment', 'credential', 'trigger'));--> statement-breakpoint
ALTER TABLE "tasks" ADD CONSTRAINT "tasks_state" CHECK ("tasks"."state" in ('planned', 'ready', 'running', 'verifying', 'cancel_requested', 'reconciliation_required', 'succeeded', 'failed', 'cancelled'));
--> statement-breakpoint
DROP FUNCTION commit_steps, write_steps, read_standing;
