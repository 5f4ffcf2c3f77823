"""Players that the server runs. They see what their team may know and answer with inputs."""
