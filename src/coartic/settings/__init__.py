"""What a user can choose. Functions, commands, study files and run.json all follow from it."""
