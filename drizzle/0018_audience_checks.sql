CREATE TABLE "audience_checks" (
	"platform" text NOT NULL,
	"conversation" text NOT NULL,
	"checked_at" bigint NOT NULL,
	CONSTRAINT "audience_checks_platform_conversation_pk" PRIMARY KEY("platform","conversation")
);
