"""An agent behind Signoff, with only Python's standard library.

    SIGNOFF_URL=http://127.0.0.1:3000 SIGNOFF_KEY=... python3 plain.py INV-1001 120
"""

import http.client
import json
import os
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
import uuid


class Refused(Exception):
    def __init__(self, problem):
        super().__init__(problem["detail"])
        self.code = problem["code"]


def send(method, path, body=None):
    """Sends the same request until Signoff takes or refuses it. Each one here is safe to repeat."""
    request = urllib.request.Request(
        os.environ["SIGNOFF_URL"].rstrip("/") + path,
        method=method,
        data=None if body is None else json.dumps(body).encode(),
        headers={"Content-Type": "application/json"},
    )
    request.add_unredirected_header("Authorization", "Bearer " + os.environ["SIGNOFF_KEY"])
    while True:
        try:
            with urllib.request.urlopen(request, timeout=40) as response:
                return json.load(response)
        except (OSError, http.client.HTTPException) as error:
            if isinstance(error, urllib.error.HTTPError) and error.code < 500:
                raise Refused(json.load(error)) from None
            print(f"No answer from Signoff ({error}). Still trying.", file=sys.stderr)
            time.sleep(1)


def path_of(call_id):
    return "/v1/calls/" + urllib.parse.quote(call_id, safe="")


def guarded(tool, function, args, call_id=None):
    """Runs function(**args) once if Signoff permits it. Otherwise returns why not, for the model."""
    call = {"call_id": call_id or str(uuid.uuid4()), "tool": tool, "args": args}
    claim = {"claim_id": str(uuid.uuid4())}
    while True:
        try:
            record = send("POST", "/v1/calls?wait=25", {**call, **claim})
        except Refused as refusal:
            if refusal.code in ("unauthorized", "invalid_request"):
                raise
            return {"signoff": refusal.code, "message": str(refusal)}
        if "superseded_by" in record:  # A person edited the call.
            call = send("GET", path_of(record["superseded_by"]))["call"]
        elif record["state"] == "running":  # The answer to this claim, and the only permission there is.
            break
        elif record["state"] != "pending":
            return {"signoff": record["state"], "message": record.get("note") or record["decision"]["reason"]}

    outcome = "unknown"  # A function that raises may have had its effect.
    try:
        result = function(**record["call"]["args"])
        outcome = "succeeded"
        return {"result": result, "signoff_note": record["note"]} if "note" in record else result
    finally:
        send("POST", path_of(call["call_id"]) + "/result", {**claim, "outcome": outcome})


def create_refund(invoice, amount):
    """A sample tool, which knows nothing of Signoff."""
    return {"invoice": invoice, "refunded": amount}


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    refund = {"invoice": sys.argv[1], "amount": float(sys.argv[2])}
    print(json.dumps(guarded("refunds.create", create_refund, refund)))
