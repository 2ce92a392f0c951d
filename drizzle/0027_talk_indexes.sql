CREATE INDEX "messages_in_order" ON "messages" USING btree ("task","number");--> statement-breakpoint
CREATE INDEX "copies_by_message" ON "copies" USING btree ("message");