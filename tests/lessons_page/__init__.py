"""The lesson site, as a learner uses it in Chromium."""
