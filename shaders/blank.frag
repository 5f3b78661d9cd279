#version 330 core

// For drawing depth alone.
void main() {}
