"""What a study asks for: its file, and the settings of each job."""
