from benchmarks.verdicts import read_cases


def wrong(session, path, should_stop):
    """The commands of a file that get the wrong verdict, or the right one only because they cannot be read."""
    rules = {}
    for command in read_cases(path):
        verdict = session.check("bash", {"command": command})
        found = {finding.rule for finding in verdict.findings}
        if (verdict.decision == "allow") == should_stop or found in ({"mantlet.error"}, {"hidden.unparsed"}):
            rules[command] = found
    return rules
