"""Checks the reports that reports.test wrote: a complete run, then an incomplete one with a line added."""

import json
from pathlib import Path


def load(name):
    return json.loads(Path(name).read_text(encoding="utf-8"))


fingerprints = set()
for run, line, complete in ("first", 3, True), ("second", 4, False):
    plain = load(f"{run}.json")
    [finding] = plain["findings"]
    assert plain["complete"] == complete
    assert [problem["file"] for problem in plain["problems"]] == ([] if complete else ["gone.cpp"])
    assert (finding["file"], finding["line"], finding["symbol"]) == ("sr c/é,%.cpp", line, "a")

    [sarif] = load(f"{run}.sarif")["runs"]
    [result] = sarif["results"]
    assert sarif["invocations"][0]["executionSuccessful"] == complete
    assert result["ruleId"] in [rule["id"] for rule in sarif["tool"]["driver"]["rules"]]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "sr%20c/%C3%A9%2C%25.cpp", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": line, "startColumn": 35},
    }
    assert len(result["codeFlows"][0]["threadFlows"][0]["locations"]) == len(finding["notes"])

    issues = load(f"{run}.gitlab")
    assert [issue["severity"] for issue in issues] == (["major"] if complete else ["major", "blocker"])
    assert issues[0]["location"] == {"path": "sr c/é,%.cpp", "lines": {"begin": line}}
    fingerprints |= {finding["fingerprint"], result["partialFingerprints"]["poolguard/v1"], issues[0]["fingerprint"]}
assert len(fingerprints) == 1
