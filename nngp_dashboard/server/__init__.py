"""What the server does apart from running pages."""
