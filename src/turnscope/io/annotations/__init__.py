"""What all timing formats share: labels, speakers, tiers, and the timings that a reader collects."""
