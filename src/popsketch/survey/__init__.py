"""Quality control: which samples enter the fit."""
