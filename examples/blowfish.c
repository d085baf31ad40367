/* The Blowfish cipher, on many blocks under many keys at once.
 *
 *     blowfish FILE
 *
 * This shows table look-ups in a kernel. It is NOT for protecting data: the cipher is obsolete,
 * each block is encrypted alone, and the time of a look-up betrays the key.
 *
 * Each line of FILE is a test vector: a key, a plaintext and its ciphertext, each of 16 hexadecimal
 * digits. All must hold. Then each key encrypts some thousand blocks, and must decrypt them again.
 */
#include "load.h"

const char program[] = "blowfish";

/* A key's tables are a row of words: the 18 subkeys, then four boxes of 256. */
enum { WORDS = 18 + 4 * 256, BLOCKS = 4096 };

/* The vectors are a matrix of 32-bit words, with these pairs of columns. */
enum { KEY = 0, PLAIN = 2, CIPHER = 4, COLUMNS = 6 };

/* pi is the sum over k of (4 / (8k + 1) - 2 / (8k + 4) - 1 / (8k + 5) - 1 / (8k + 6)) / 16^k. This
 * is one step, in base 2^32, of the long divisions of all those fractions. Row k of them joins in
 * at the first word that 16^-k reaches. */
static const lks_kernel_source divide = {
    .params = "int64_t word, inout int64_t rest, sum int64_t digit",
    .preamble = "static const int numerators[] = {4, -2, -1, -1}, offsets[] = {1, 4, 5, 6};",
    .map = "int64_t k = lks_index(0), j = lks_index(1), shift = 32 * word - 4 * k;\n"
           "int64_t dividend = shift < 32 ? numerators[j] * (1LL << shift) : rest * (1LL << 32);\n"
           "digit = dividend / (8 * k + offsets[j]);\n"
           "rest = dividend % (8 * k + offsets[j]);",
};

static const lks_kernel_source mix_key = {
    .params = "uint32_t pi, raw uint32_t keys, out uint32_t table",
    .map = "int64_t key = lks_index(0), i = lks_index(1);\n"
           "table = i < 18 ? pi ^ keys[key][i % lks_shape(keys, 1)] : pi;",
};

/* Decrypting is encrypting with the subkeys in reverse. */
static const lks_kernel_source cipher = {
    .params = "raw uint32_t tables, bool decrypt, inout uint32_t high, inout uint32_t low",
    .preamble = "#define SUBKEY(i) tables[lks_index(0)][decrypt ? 17 - (i) : (i)]\n"
                "#define BOX(i, x) tables[lks_index(0)][18 + 256 * i + (x >> (24 - 8 * i) & 255)]\n"
                "#define F(x) (((BOX(0, x) + BOX(1, x)) ^ BOX(2, x)) + BOX(3, x))",
    .map = "uint32_t a = high, b = low;\n"
           "for (int i = 0; i < 16; i += 2) {\n"
           "    a ^= SUBKEY(i);\n"
           "    b ^= F(a) ^ SUBKEY(i + 1);\n"
           "    a ^= F(b);\n"
           "}\n"
           "high = b ^ SUBKEY(17);\n"
           "low = a ^ SUBKEY(16);",
};

static const lks_kernel_source count_up = {
    .params = "out uint32_t word",
    .map = "word = (uint32_t)lks_index(1);",
};

/* The first words of pi's fraction, as a row. Two more take up the error of the truncated sums. */
static lks_array compute_pi(void)
{
    enum { LAST = WORDS + 2 };
    int64_t digits[LAST + 1];
    const lks_array rests = new_matrix(LKS_I64, 8 * LAST + 1, 4);
    lks_kernel *kernel = new_kernel(divide);
    for (int64_t word = 0; word <= LAST; word++)
        RUN(kernel, 1 << 0 | 1 << 1, LKS_SCALAR(&word), rows_of(rests, 0, 8 * word + 1),
            LKS_SCALAR(&digits[word]));
    lks_kernel_destroy(kernel);
    RELEASE(rests);

    uint32_t fraction[LAST];
    for (int word = LAST; word > 0; word--) {
        fraction[word - 1] = (uint32_t)digits[word];
        digits[word - 1] += (digits[word] - fraction[word - 1]) / (INT64_C(1) << 32);
    }
    return upload(LKS_MATRIX(fraction, 1, WORDS));
}

/* Works in place. `text` has a row for each key, in which each pair of words is a block. */
static void apply(const lks_kernel *kernel, lks_array tables, bool decrypt, lks_array text)
{
    const int64_t n = text.shape[1];
    RUN(kernel, 0, tables, LKS_SCALAR(&decrypt), lks_slice(text, 1, 0, n, 2),
        lks_slice(text, 1, 1, n, 2));
}

/* The tables start as pi, mixed with the key. A block of zeros is then encrypted over and over, and
 * each result replaces the next two words. So only the keys can go side by side. */
static lks_array expand(const lks_kernel *kernel, lks_array keys)
{
    const int64_t count = keys.shape[0];
    const lks_array pi = compute_pi(), tables = new_matrix(LKS_U32, count, WORDS);
    RUN_ONCE(mix_key, 0, pi, keys, tables);

    uint32_t zero = 0;
    const lks_array blocks = upload((lks_array){&zero, LKS_U32, 2, {count, 2}, .stride = {0, 0}});
    for (int word = 0; word < WORDS; word += 2) {
        apply(kernel, tables, false, blocks);
        must(lks_copy(NULL, blocks, columns_of(tables, word, 2)));
    }
    RELEASE(pi, blocks);
    return tables;
}

static lks_array load_vectors(const char *path)
{
    static const char expected[] = "16 hexadecimal digits";
    struct reader reader = open_reader(path);
    while (next_line(&reader)) {
        uint32_t vector[COLUMNS];
        for (int i = 0; i < COLUMNS; i += 2) {
            if (strlen(reader.word) != 16)
                refuse(&reader, expected);
            const uint64_t value = take_integer(&reader, 16, expected);
            vector[i] = (uint32_t)(value >> 32);
            vector[i + 1] = (uint32_t)value;
        }
        if (reader.word[0])
            refuse(&reader, "only a key, a plaintext and a ciphertext");
        keep(&reader, vector, sizeof vector);
    }
    return upload_records(&reader, path, LKS_U32, COLUMNS);
}

/* Encrypts the plaintexts in place. Returns the number of the first vector that fails, else 0. */
static int64_t try_vectors(const lks_kernel *kernel, lks_array tables, lks_array vectors)
{
    apply(kernel, tables, false, columns_of(vectors, PLAIN, 2));
    for (int64_t i = 0; i < vectors.shape[0]; i++) {
        uint32_t vector[COLUMNS];
        must(lks_copy(NULL, rows_of(vectors, i, 1), LKS_VECTOR(vector, COLUMNS)));
        if (vector[PLAIN] != vector[CIPHER] || vector[PLAIN + 1] != vector[CIPHER + 1])
            return i + 1;
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        usage("FILE\nEach line of FILE has a key, a plaintext and a ciphertext, in hexadecimal.\n"
              "This shows table look-ups, and is not for protecting data.");

    const lks_array vectors = load_vectors(argv[1]);
    const int64_t keys = vectors.shape[0];
    lks_kernel *kernel = new_kernel(cipher);
    const lks_array tables = expand(kernel, columns_of(vectors, KEY, 2));
    const int64_t failed = try_vectors(kernel, tables, vectors);

    const lks_array text = new_matrix(LKS_U32, keys, 2 * BLOCKS);
    RUN_ONCE(count_up, 0, text);
    const uint64_t plain = digest_of(text);
    apply(kernel, tables, false, text);
    const uint64_t encrypted = digest_of(text);
    apply(kernel, tables, true, text);
    const uint64_t decrypted = digest_of(text);
    lks_kernel_destroy(kernel);
    RELEASE(vectors, tables, text);

    if (failed)
        fail("%s: vector %" PRId64 " has another ciphertext than its key gives", argv[1], failed);
    if (decrypted != plain)
        fail("decrypting does not restore the plaintext");
    puts("This shows table look-ups, and is not for protecting data.");
    printf("%" PRId64 " vectors hold, and %" PRId64 " blocks decrypt again\n", keys, keys * BLOCKS);
    print_digest(encrypted);
    return finish();
}
