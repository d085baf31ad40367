! lks_matmul against MATMUL, on small integers, whose products no order can change.
program products
  use checks
  implicit none
  integer :: a(13, 17, 3), b(17, 9, 3), i
  real(real64) :: x(13, 17, 3), y(17, 9, 3), z(13, 9, 3), turned(9, 13), column(13), row(9)

  call start()
  a = reshape(integers(size(a), -9, 9), shape(a))
  b = reshape(integers(size(b), -9, 9), shape(b))
  x = a
  y = b

  call lks_matmul(x(:, :, 1), y(:, :, 2), z(:, :, 1))
  call check(all(nint(z(:, :, 1)) == matmul(a(:, :, 1), b(:, :, 2))), "two matrices")
  call lks_matmul(x(:, :, 1), y(:, :, 2), z(:, :, 1), alpha=2.0_real64, beta=3.0_real64)
  call check(all(nint(z(:, :, 1)) == 5*matmul(a(:, :, 1), b(:, :, 2))), "alpha and beta")
  call lks_matmul(transpose(y(:, :, 1)), transpose(x(:, :, 1)), turned)
  call check(all(nint(turned) == transpose(matmul(a(:, :, 1), b(:, :, 1)))), "transposes")
  call lks_matmul(x(:, :, 1), y(17:1:-1, 4, 1), column)
  call check(all(nint(column) == matmul(a(:, :, 1), b(17:1:-1, 4, 1))), "a matrix and a vector")
  call lks_matmul(x(5, :, 1), y(:, :, 1), row)
  call check(all(nint(row) == matmul(a(5, :, 1), b(:, :, 1))), "a vector and a matrix")

  call lks_matmul(x, y, z)
  call check(all(nint([z]) == [(matmul(a(:, :, i), b(:, :, i)), i=1, 3)]), "a batch")
  call lks_matmul(x(:, :, 2), y, z)
  call check(all(nint([z]) == [(matmul(a(:, :, 2), b(:, :, i)), i=1, 3)]), "a shared a")
  call lks_matmul(x, y(:, :, 3), z)
  call check(all(nint([z]) == [(matmul(a(:, :, i), b(:, :, 3)), i=1, 3)]), "a shared b")
  call lks_matmul(x(:, :0, :), y(:0, :, :), z)
  call check(all(bits(z) == 0), "no inner dimension")
  call finish()
end program
