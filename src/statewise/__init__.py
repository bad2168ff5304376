"""Did a recurrent network learn a reusable state machine, or only fit its data?"""
