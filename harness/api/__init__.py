"""The program. Each function here prints nothing, changes no setting of the process, and works from any thread."""
