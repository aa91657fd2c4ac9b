"""From findings, doubts and evidence to a verdict. No other package makes one."""
