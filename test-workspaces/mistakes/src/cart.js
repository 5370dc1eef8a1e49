export function total(cart) {
  const gross = cart.lines.reduce((sum, line) => sum + line.cents * line.count, 0);
  return gross - cart.discount;
}
