"""What a command is told: by its flags, by the environment, and by what earlier commands kept."""
