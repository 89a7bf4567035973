<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="4" failures="1"><testsuite name="s" tests="4" errors="1" skipped="1" disabled="0">
<testcase classname="a.B" name="c(int)[1]" file="a.cpp" status="run" result="completed"/>
<testcase name="d"><failure message="timed out after 1 s"><![CDATA[x]]></failure></testcase>
<testcase name="e"><skipped message="&lt;no&gt;"/></testcase><testcase name="f"><error/></testcase>
</testsuite></testsuites>
