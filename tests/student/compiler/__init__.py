"""A compiler for .uir as a student of the course would write it, with bugs to switch on."""
