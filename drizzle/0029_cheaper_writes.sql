-- functions.sql: 51b8e84b852e5eb1
DROP FUNCTION IF EXISTS job_lease_end(), require_lineage();--> statement-breakpoint
ALTER TABLE "calls" DROP CONSTRAINT "calls_state";--> statement-breakpoint
ALTER TABLE "cutoffs" DROP CONSTRAINT "cutoffs_kind";--> statement-breakpoint
ALTER TABLE "holds" DROP CONSTRAINT "holds_kind";--> statement-breakpoint
ALTER TABLE "holds" DROP CONSTRAINT "holds_scope";--> statement-breakpoint
ALTER TABLE "tasks" DROP CONSTRAINT "tasks_state";--> statement-breakpoint
ALTER TABLE "calls" ADD CONSTRAINT "calls_state" CHECK ("calls"."state" = any ('{pending,allowed,denied,expired,cancelled,superseded,handed_off,running,completed,verified,failed,unknown}'));--> statement-breakpoint
ALTER TABLE "cutoffs" ADD CONSTRAINT "cutoffs_kind" CHECK ("cutoffs"."kind" = any ('{cancel,close,supersede}'));--> statement-breakpoint
ALTER TABLE "holds" ADD CONSTRAINT "holds_kind" CHECK ("holds"."kind" = any ('{pause,disconnect,silence,login,revoke,disable}'));--> statement-breakpoint
ALTER TABLE "holds" ADD CONSTRAINT "holds_scope" CHECK ("holds"."scope" = any ('{all,agent,task,environment,credential,trigger}'));--> statement-breakpoint
ALTER TABLE "tasks" ADD CONSTRAINT "tasks_state" CHECK ("tasks"."state" = any ('{planned,ready,running,verifying,cancel_requested,reconciliation_required,succeeded,failed,cancelled}'));