/-! ## The wiring: a pass over one operand for each digit of an operand -/

def columnRows (xs ds : List Nat) : List Nat := rows (xs.length + spare + ds.length) (fun d => d) (fun _ _ => xs) ds

theorem openings_checked : HasRoom ((xWeight 1).toNat + Int.toNat 0) (opening 1) ∧
    ∀ row < base, keepsAll row 0 (opening row) base firstYs = true := by decide +kernel

theorem columnRows_exact {x r law : Nat} (sum : (xWeight 1 * x + opening 1) * r = law) :
    value (columnRows (digits x) (digits r)) = law := by
  have dx := digits_digits x
  have dr := digits_digits r
  refine rows_exact (fun ds => (xWeight 1 * x + opening 1) * valueIn base ds) (Int.mul_zero _) (fun d ds => ?_)
    (fun d small _ _ => ⟨small, dx.tail, fun _ => keepsAll_sound (openings_checked.2 d small) dx.head⟩) dr
    (by rwa [value_digits]) ?_
  · simp only [show answerBase = base from rfl, show multiplier = base from rfl, value_digits, valueIn, xWeight, opening,
      square]
    grind
  · have factor := openings_checked.1.fits (digits_length x) (value_lt dx) (value_lt dx)
    have short := value_lt dr
    simp only [value_digits, Int.zero_mul, Int.add_zero] at factor short
    have most := Int.mul_le_mul_of_nonneg_right (Int.le_of_lt factor) (Int.natCast_nonneg r)
    rw [sum, ← Int.natCast_mul, Int.ofNat_le] at most
    rw [Nat.pow_add]
    exact Nat.lt_of_le_of_lt most (Nat.mul_lt_mul_of_pos_left short (Nat.pow_pos (by decide)))
