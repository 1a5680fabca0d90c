"""The mapping panel: paint labels, and watch the map change."""
