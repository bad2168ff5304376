"""Can a wiring learn a task, and does what it learned hold beyond the training lengths?"""
