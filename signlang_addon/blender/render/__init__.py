"""The stage, the cameras and the video."""
