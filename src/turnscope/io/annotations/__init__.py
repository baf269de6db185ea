"""What all timing formats share: labels, speakers, and the timings that a reader collects."""
