"""The caregiver and child of Bancerek and Zubek (2023). docs/dyad.md is the manual."""
