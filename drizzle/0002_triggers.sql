CREATE TABLE "sightings" (
	"trigger" text NOT NULL,
	"event" text NOT NULL,
	"version" double precision NOT NULL,
	"task" text NOT NULL,
	CONSTRAINT "sightings_event_trigger_pk" PRIMARY KEY("event","trigger")
);
--> statement-breakpoint
CREATE TABLE "triggers" (
	"name" text PRIMARY KEY NOT NULL,
	"agent" text NOT NULL,
	"requested" json,
	"basis" text NOT NULL,
	"next_run_at" bigint,
	"last_run" json,
	"last_skip" json
);
--> statement-breakpoint
CREATE INDEX "triggers_of_agent" ON "triggers" USING btree ("agent");--> statement-breakpoint
CREATE INDEX "triggers_due" ON "triggers" USING btree ("next_run_at") WHERE "triggers"."next_run_at" is not null;