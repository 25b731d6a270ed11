"""What needs Streamlit's own widgets: uploads, and tables to edit."""
