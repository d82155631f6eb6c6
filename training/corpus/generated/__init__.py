"""Documents that are made up, so that their structure is known exactly."""
