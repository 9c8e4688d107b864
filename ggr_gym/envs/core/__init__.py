"""What every environment stands on: batches of episodes, their problems, and their pictures."""
