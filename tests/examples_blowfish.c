/* The blowfish example, against the published vectors and a serial cipher. */
#include "examples.h"
#include "support/reference.h"

COMMAND_SUITE(examples_blowfish);
COMMAND_SUITE_ON_CPU(examples_blowfish_input);

#define WARNING "This shows table look-ups, and is not for protecting data.\n"

enum { WORDS = 1042, PLACES = 1 + WORDS + 2, BLOCKS = 4096 };

/* In base 2^32, with the whole part first. */
static void divide(uint32_t number[PLACES], uint32_t divisor)
{
    uint64_t rest = 0;
    for (int i = 0; i < PLACES; i++) {
        rest = rest << 32 | number[i];
        if (rest) {
            number[i] = (uint32_t)(rest / divisor);
            rest %= divisor;
        }
    }
}

/* Adds factor * atan(1 / x), without carrying. */
static void add_arctangent(int64_t sum[PLACES], int64_t factor, uint32_t x, uint32_t bits_per_term)
{
    uint32_t power[PLACES] = {x}, term[PLACES];
    for (uint32_t k = 0; k * bits_per_term < 32 * PLACES; k++, factor = -factor) {
        divide(power, x * x);
        memcpy(term, power, sizeof term);
        divide(term, 2 * k + 1);
        for (int i = 0; i < PLACES; i++)
            sum[i] += factor * term[i];
    }
}

/* By Machin's formula, which the example does not use. */
static void compute_pi(uint32_t fraction[PLACES])
{
    int64_t sum[PLACES] = {0};
    add_arctangent(sum, 16, 5, 4);
    add_arctangent(sum, -4, 239, 15);
    for (int i = PLACES - 1; i > 0; i--) {
        fraction[i - 1] = (uint32_t)sum[i];
        sum[i - 1] += sum[i] >> 32;
    }
}

static uint64_t encipher(const uint32_t *table, uint64_t block)
{
    const uint32_t *s = table + 18;
    for (int round = 0; round < 16; round++) {
        const uint32_t x = (uint32_t)(block >> 32) ^ table[round];
        uint32_t f = s[x >> 24] + s[256 + (uint8_t)(x >> 16)];
        f = (f ^ s[512 + (uint8_t)(x >> 8)]) + s[768 + (uint8_t)x];
        block = (block ^ f) << 32 | x;
    }
    return (block << 32 | block >> 32) ^ ((uint64_t)table[17] << 32 | table[16]);
}

static void store(uint32_t *words, uint64_t block)
{
    words[0] = (uint32_t)(block >> 32);
    words[1] = (uint32_t)block;
}

static void expand(uint32_t *table, uint64_t key)
{
    for (int i = 0; i < 18; i++)
        table[i] ^= (uint32_t)(i % 2 ? key : key >> 32);
    uint64_t block = 0;
    for (int i = 0; i < WORDS; i += 2)
        store(&table[i], block = encipher(table, block));
}

Test(examples_blowfish, agrees_with_a_serial_cipher_on_random_keys)
{
    enum { KEYS = 3 };
    static uint32_t pi[PLACES], table[WORDS], text[KEYS][2 * BLOCKS];
    char vectors[256] = "", wanted[256] = WARNING;
    require_examples();
    compute_pi(pi);
    for (int k = 0; k < KEYS; k++) {
        const uint64_t key = random_bits(), plain = random_bits();
        memcpy(table, pi, sizeof table);
        expand(table, key);
        APPEND(vectors, "\r\n%016" PRIX64 "\t%016" PRIx64 " %016" PRIX64, key, plain,
               encipher(table, plain));
        for (uint64_t i = 0; i < 2 * BLOCKS; i += 2)
            store(&text[k][i], encipher(table, i << 32 | (i + 1)));
    }
    save_bytes("vectors", vectors, strlen(vectors));
    APPEND(wanted, "3 vectors hold, and 12288 blocks decrypt again\ndigest %016" PRIx64 "\n",
           reference_digest(lks_matrix(text, LKS_U32, KEYS, 2 * BLOCKS), LKS_NONE));
    expect_output(EXAMPLE("blowfish vectors"), wanted);

    char *last_digit = &vectors[strlen(vectors) - 1];
    *last_digit = *last_digit == '0' ? '1' : '0';
    save_bytes("vectors", vectors, strlen(vectors));
    expect_error(EXAMPLE("blowfish vectors"), 1, "vector 3 has another ciphertext");
}

Test(examples_blowfish, passes_the_published_vectors)
{
    require_examples();
    enter_data("blowfish");
    expect_output(EXAMPLE("blowfish ecb_vectors.txt"),
                  WARNING "34 vectors hold, and 139264 blocks decrypt again\n"
                          "digest 8f824e22b24d116d\n");
}

#define BLOCK "0123456789abcdef "

Test(examples_blowfish_input, a_bad_vector_is_named_with_its_line)
{
    static const char *const cases[][2] = {
        {BLOCK BLOCK BLOCK "\n" BLOCK BLOCK, "2: expected 16 hexadecimal digits, found nothing"},
        {BLOCK "0123 " BLOCK, "line 1: expected 16 hexadecimal digits, found \"0123\""},
        {"0x23456789abcdef " BLOCK BLOCK, "found \"0x23456789abcdef\""},
        {BLOCK BLOCK BLOCK "ok", "expected only a key, a plaintext and a ciphertext, found \"ok\""},
        {"", "vectors: no data"},
    };
    require_examples();
    expect_error(EXAMPLE("blowfish"), 2, "not for protecting data");
    FOR_EACH(c, cases) {
        save_bytes("vectors", (*c)[0], strlen((*c)[0]));
        expect_error(EXAMPLE("blowfish vectors"), 1, (*c)[1]);
    }
}
