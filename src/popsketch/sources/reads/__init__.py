"""Read sets: counted, judged, and handed on as if they were assemblies."""
