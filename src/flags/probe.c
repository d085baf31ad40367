/* A module that is never loaded. The compiler records its flags in it, for vet.sh to read. */
extern const int lks_probe;
const int lks_probe = 1;
