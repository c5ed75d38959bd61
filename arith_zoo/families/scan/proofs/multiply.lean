/-! ## Multiplication -/

/-- The row before, as a cell sees it after the shift that the network chose. -/
def shifted (before : List Nat) : List Nat := (0 :: before).drop shift

/-- A row for each digit of b. The highest digit's row comes first, and reads zeros. -/
def rows (width : Nat) (a : List Nat) : List Nat → List Nat
  | [] => []
  | digit :: higher => (pass digit width a (shifted (rows width a higher)) 0).1

def scan (a b : List Nat) : List Nat := rows (a.length + b.length) a b

theorem checked : shift = 0 ∧ ∀ row < base, Closed row ∧ (0, 0, 1) ∈ states row := by decide +kernel

theorem rows_exact {width a} (da : Digits a) (ha : value a < base ^ width) : ∀ {b}, Digits b →
    value a * value b < base ^ width → Digits (rows width a b) ∧ value (rows width a b) = value a * value b := by
  intro b
  induction b with
  | nil => simp [rows, value, Digits]
  | cons digit higher ih =>
    intro db fits
    have ⟨small, dh⟩ := digits_cons.1 db
    have ⟨closed, opening⟩ := checked.2 digit small
    have split : value a * value (digit :: higher) = digit * value a + base * (value a * value higher) := by
      simp only [value]; grind
    have ⟨before, product⟩ := ih dh (by simp only [base] at *; omega)
    simp only [rows, shifted, checked.1, List.drop_zero]
    refine pass_exact closed opening da (digits_cons.2 ⟨by decide, before⟩) Nat.one_pos ha ?_ ?_ fits
    · simp only [value, product]; omega
    · rw [split]; simp [value, product, xWeight, yWeight]

theorem scan_digits {a b} (da : Digits a) (db : Digits b) : value (scan a b) = value a * value b :=
  (rows_exact da (lt_pow da (Nat.le_add_right _ _)) db
    (Nat.pow_add .. ▸ Nat.mul_lt_mul'' (value_lt da) (value_lt db))).2

theorem scan_is_exact (a b : Nat) : value (scan (digits a) (digits b)) = a * b := by
  simp only [scan_digits (digits_digits a) (digits_digits b), value_digits]
