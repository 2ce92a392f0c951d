CREATE TABLE "memories" (
	"ref" text PRIMARY KEY NOT NULL,
	"lineage" text NOT NULL,
	"supersedes" text,
	"current" boolean NOT NULL,
	"agent" text NOT NULL,
	"owner" text NOT NULL,
	"text" text NOT NULL,
	"source" text,
	"author" text NOT NULL,
	"task" text,
	"label" json NOT NULL,
	"shelf" text NOT NULL,
	"sensitive" boolean NOT NULL,
	"created_at" bigint NOT NULL,
	"confirmed_at" bigint,
	"review_at" bigint NOT NULL,
	"raised" boolean NOT NULL,
	"expires_at" bigint,
	"search" "tsvector" GENERATED ALWAYS AS (to_tsvector('english', "text")) STORED NOT NULL
);
--> statement-breakpoint
CREATE TABLE "messages" (
	"ref" text PRIMARY KEY NOT NULL,
	"agent" text NOT NULL,
	"task" text NOT NULL,
	"owner" text NOT NULL,
	"text" text NOT NULL,
	"label" json NOT NULL,
	"created_at" bigint NOT NULL,
	"expires_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "readings" (
	"memory" text NOT NULL,
	"task" text NOT NULL,
	CONSTRAINT "readings_memory_task_pk" PRIMARY KEY("memory","task")
);
--> statement-breakpoint
ALTER TABLE "readings" ADD CONSTRAINT "readings_memory_memories_ref_fk" FOREIGN KEY ("memory") REFERENCES "public"."memories"("ref") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "memories_on_shelf" ON "memories" USING btree ("agent","shelf","created_at");--> statement-breakpoint
CREATE INDEX "memories_of_owner" ON "memories" USING btree ("owner","created_at");--> statement-breakpoint
CREATE INDEX "memories_of_lineage" ON "memories" USING btree ("lineage");--> statement-breakpoint
CREATE INDEX "memories_search" ON "memories" USING gin ("search") WITH (fastupdate=off);--> statement-breakpoint
CREATE INDEX "memories_to_raise" ON "memories" USING btree ("review_at") WHERE "memories"."current" and not "memories"."raised";--> statement-breakpoint
CREATE INDEX "memories_expiring" ON "memories" USING btree ("expires_at") WHERE "memories"."expires_at" is not null;--> statement-breakpoint
CREATE INDEX "messages_of_task" ON "messages" USING btree ("task","created_at");--> statement-breakpoint
CREATE INDEX "messages_expiring" ON "messages" USING btree ("expires_at");