CREATE TABLE "home_tabs" (
	"user" text PRIMARY KEY NOT NULL,
	"membership" text NOT NULL,
	"opened_at" bigint NOT NULL,
	"checked_at" bigint NOT NULL,
	"digest" text NOT NULL,
	"rest_until" bigint NOT NULL
);
