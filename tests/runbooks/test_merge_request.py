def test_a_mistake_is_stopped_and_the_reviewer_sees_the_change(runbook):
    runbook.check_out()
    site = runbook.site
    refusal = runbook.follow("1.", "2.")
    assert f"--> {runbook.tool.data_file}:" in refusal
    assert site.sh("git log -1 --format=%s").stdout == "Check the Calico data\n"

    site.sh("git update-ref refs/remotes/origin/main main && git commit -am 'Let reports in'")
    changes = [line for line in runbook.follow().splitlines() if line[:2] in ("+ ", "- ", "? ")]
    assert changes == ["+ opened shop/reports -> shop/db: tcp/5432"]
