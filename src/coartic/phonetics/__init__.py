"""What phones and sensors are called."""
