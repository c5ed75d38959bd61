/-! ## Addition -/

def scan (a b : List Nat) : List Nat := (pass 0 (max a.length b.length + 1) a b 0).1

theorem checked : Closed 0 ∧ (0, 0, base) ∈ states 0 := by decide +kernel

theorem scan_digits {a b} (da : Digits a) (db : Digits b) : value (scan a b) = value a + value b := by
  have ha := lt_pow da (Nat.le_max_left _ b.length)
  have hb := lt_pow db (Nat.le_max_right a.length _)
  refine (pass_exact checked.1 checked.2 da db (head_tail db).1 ?_ ?_ (by simp [xWeight, yWeight]) ?_).2 <;>
    (simp only [Nat.pow_succ, base] at *; omega)

theorem scan_is_exact (a b : Nat) : value (scan (digits a) (digits b)) = a + b := by
  simp only [scan_digits (digits_digits a) (digits_digits b), value_digits]
