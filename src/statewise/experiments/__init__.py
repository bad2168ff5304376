"""A folder for each question: its settings, jobs, run, report and claims."""
