CREATE TABLE "calls" (
	"ref" text PRIMARY KEY NOT NULL,
	"agent" text NOT NULL,
	"task" text,
	"state" text NOT NULL,
	"version" integer NOT NULL,
	"open" boolean NOT NULL,
	"deadline" bigint,
	"created_at" bigint NOT NULL,
	"changed_at" bigint NOT NULL,
	"document" json NOT NULL,
	"terms" json NOT NULL,
	"progress" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "denials" (
	"agent" text NOT NULL,
	"fingerprint" text NOT NULL,
	"note" text,
	"private_to" text,
	"until" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "grants" (
	"ref" text PRIMARY KEY NOT NULL,
	"agent" text NOT NULL,
	"call" text NOT NULL,
	"tool_digest" text NOT NULL,
	"rule" text,
	"covers" text NOT NULL,
	"match" text NOT NULL,
	"by" text NOT NULL,
	"uses" integer NOT NULL,
	"created_at" bigint NOT NULL,
	"expires_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "spendings" (
	"key" text NOT NULL,
	"amount" double precision NOT NULL,
	"until" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "events" (
	"seq" bigserial PRIMARY KEY NOT NULL,
	"at" bigint NOT NULL,
	"type" text NOT NULL,
	"actor" text NOT NULL,
	"agent" text,
	"task" text,
	"call" text,
	"data" json
);
--> statement-breakpoint
CREATE TABLE "copies" (
	"subject" text NOT NULL,
	"platform" text NOT NULL,
	"address" text NOT NULL,
	"conversation" text NOT NULL,
	"message" text,
	"digest" text NOT NULL,
	"exposed" boolean NOT NULL,
	"bare" boolean NOT NULL,
	"posted_at" bigint NOT NULL,
	CONSTRAINT "copies_subject_platform_address_pk" PRIMARY KEY("subject","platform","address")
);
--> statement-breakpoint
CREATE TABLE "jobs" (
	"kind" text NOT NULL,
	"subject" text NOT NULL,
	"payload" json,
	"version" integer DEFAULT 1 NOT NULL,
	"run_at" bigint NOT NULL,
	"owner" text,
	"failures" integer DEFAULT 0 NOT NULL,
	"dirty" boolean DEFAULT false NOT NULL,
	"created_at" bigint NOT NULL,
	CONSTRAINT "jobs_kind_subject_pk" PRIMARY KEY("kind","subject")
);
--> statement-breakpoint
CREATE TABLE "agents" (
	"name" text PRIMARY KEY NOT NULL,
	"epoch" bigint DEFAULT 0 NOT NULL,
	"tainted" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "configs" (
	"version" integer PRIMARY KEY NOT NULL,
	"config" json NOT NULL,
	"activated_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holds" (
	"agent" text NOT NULL,
	"kind" text NOT NULL,
	"scope" text NOT NULL,
	"target" text NOT NULL,
	"by" text NOT NULL,
	"at" bigint NOT NULL,
	CONSTRAINT "holds_agent_kind_scope_target_pk" PRIMARY KEY("agent","kind","scope","target")
);
--> statement-breakpoint
CREATE TABLE "notes" (
	"key" text PRIMARY KEY NOT NULL,
	"value" text NOT NULL,
	"until" bigint
);
--> statement-breakpoint
CREATE TABLE "schemas" (
	"digest" text PRIMARY KEY NOT NULL,
	"schema" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "setup" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"revision" integer NOT NULL,
	"config_version" integer NOT NULL,
	"learned" json NOT NULL,
	"naming_key" text NOT NULL,
	"signing_key" text NOT NULL,
	CONSTRAINT "setup_one_row" CHECK ("setup"."id")
);
--> statement-breakpoint
CREATE TABLE "intents" (
	"task" text NOT NULL,
	"version" integer NOT NULL,
	"intent" json NOT NULL,
	CONSTRAINT "intents_task_version_pk" PRIMARY KEY("task","version")
);
--> statement-breakpoint
CREATE TABLE "tasks" (
	"ref" text PRIMARY KEY NOT NULL,
	"agent" text NOT NULL,
	"task_id" text NOT NULL,
	"state" text NOT NULL,
	"version" integer NOT NULL,
	"origin" text NOT NULL,
	"request_digest" text NOT NULL,
	"owner" text NOT NULL,
	"requester" text,
	"channel" text,
	"label" json NOT NULL,
	"trigger" text,
	"slot" text,
	"environment" text,
	"deadline" bigint,
	"created_at" bigint NOT NULL,
	"changed_at" bigint NOT NULL,
	"intent" json NOT NULL,
	"execution" json NOT NULL,
	CONSTRAINT "tasks_id" UNIQUE("agent","task_id")
);
--> statement-breakpoint
CREATE INDEX "calls_open" ON "calls" USING btree ("agent","state") WHERE "calls"."open";--> statement-breakpoint
CREATE INDEX "calls_of_task" ON "calls" USING btree ("task","open") WHERE "calls"."task" is not null;--> statement-breakpoint
CREATE INDEX "calls_due" ON "calls" USING btree ("deadline") WHERE "calls"."deadline" is not null;--> statement-breakpoint
CREATE INDEX "calls_verified" ON "calls" USING btree ("agent","changed_at") WHERE "calls"."state" = 'verified';--> statement-breakpoint
CREATE INDEX "denials_standing" ON "denials" USING btree ("agent","until");--> statement-breakpoint
CREATE INDEX "grants_standing" ON "grants" USING btree ("agent","expires_at");--> statement-breakpoint
CREATE INDEX "spendings_counting" ON "spendings" USING btree ("key","until");--> statement-breakpoint
CREATE INDEX "events_of_task" ON "events" USING btree ("task","seq") WHERE "events"."task" is not null;--> statement-breakpoint
CREATE INDEX "copies_exposed" ON "copies" USING btree ("platform","conversation") WHERE "copies"."exposed";--> statement-breakpoint
CREATE INDEX "jobs_due" ON "jobs" USING btree ("run_at");--> statement-breakpoint
CREATE INDEX "notes_until" ON "notes" USING btree ("until") WHERE "notes"."until" is not null;--> statement-breakpoint
CREATE INDEX "tasks_of_agent" ON "tasks" USING btree ("agent","state","changed_at");--> statement-breakpoint
CREATE INDEX "tasks_open" ON "tasks" USING btree ("created_at") WHERE "tasks"."state" not in ('succeeded', 'failed', 'cancelled');--> statement-breakpoint
CREATE INDEX "tasks_of_channel" ON "tasks" USING btree ("channel","changed_at");--> statement-breakpoint
CREATE INDEX "tasks_of_owner" ON "tasks" USING btree ("owner","changed_at");--> statement-breakpoint
CREATE INDEX "tasks_of_trigger" ON "tasks" USING btree ("trigger","state") WHERE "tasks"."trigger" is not null;--> statement-breakpoint
CREATE INDEX "tasks_due" ON "tasks" USING btree ("deadline") WHERE "tasks"."deadline" is not null;