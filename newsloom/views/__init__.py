"""The read side: joins the agents' tables into what the CLI, the API and exports show."""
