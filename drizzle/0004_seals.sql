CREATE TABLE "seals" (
	"number" integer PRIMARY KEY NOT NULL,
	"through" bigint NOT NULL,
	"latest" bigint NOT NULL,
	"sealed_at" bigint NOT NULL,
	"contents" text NOT NULL,
	"marks" text NOT NULL,
	"previous" text NOT NULL,
	"signer" text,
	"signature" text
);
--> statement-breakpoint
CREATE INDEX "seals_latest" ON "seals" USING btree ("latest","number");--> statement-breakpoint
CREATE TRIGGER seals_are_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON seals
FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite();
