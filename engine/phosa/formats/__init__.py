"""Readers and writers of photos, annotations, projects and exports."""
