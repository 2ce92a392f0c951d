CREATE TABLE "spending_totals" (
	"key" text PRIMARY KEY NOT NULL,
	"calls" bigint NOT NULL,
	"sum" numeric NOT NULL,
	"until" bigint NOT NULL
);
--> statement-breakpoint
ALTER TABLE "spendings" ADD COLUMN "channel" text;--> statement-breakpoint
CREATE INDEX "spending_totals_due" ON "spending_totals" USING btree ("until");
-- functions.sql: 0c9e51884f3dd1bc
