-- search terms: e13ddd23135ed13b
-- Signoff fills the new column, in this same transaction.
ALTER TABLE "memories" DROP COLUMN "search";--> statement-breakpoint
ALTER TABLE "memories" ADD COLUMN "search" "tsvector";--> statement-breakpoint
CREATE INDEX "memories_search" ON "memories" USING gin ("search") WITH (fastupdate=off);--> statement-breakpoint
CREATE INDEX "memories_unindexed" ON "memories" USING btree ("ref") WHERE "memories"."search" is null;
